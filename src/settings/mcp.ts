import * as z from 'zod';

export const mcpSchema = z.string().describe('the path of a `.mcp.json`');
