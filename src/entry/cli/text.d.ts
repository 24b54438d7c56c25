/** The bundler reads these as text. */
declare module '*.yml' {
  const text: string;
  export default text;
}
