const SHELL_TOOLS = {
  bash: (command) => ({ command }),
  Bash: (command) => ({ command }),
  exec_command: (cmd) => ({ cmd }),
  exec: (cmd) => `text((await tools.exec_command(${JSON.stringify({ cmd })})).output)`,
  run_shell_command: (command) => ({ command, is_background: false }),
};

/** A call of whichever shell tool the request offers, or nothing if it offers none. */
export function shellCall({ tools }, command) {
  const name = Object.keys(SHELL_TOOLS).find((known) => tools.some((tool) => tool.name === known));
  return name && { calls: [[name, SHELL_TOOLS[name](command)]] };
}
