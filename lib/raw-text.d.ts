/** A file's text, as esbuild and Vite both load it. */
declare module '*.md?raw' {
  const text: string;
  export default text;
}
