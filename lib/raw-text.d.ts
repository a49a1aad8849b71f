/** A file's text, as esbuild, Vite and Turbopack load it. */
declare module '*.md?raw' {
  const text: string;
  export default text;
}
