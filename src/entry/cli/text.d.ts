/** The bundler imports YAML files as text. */
declare module '*.yml' {
  const text: string;
  export default text;
}
