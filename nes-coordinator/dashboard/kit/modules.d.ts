// What the bundler makes of files that are no TypeScript.
declare module "*.css";

declare module "*.sql" {
  const text: string;
  export default text;
}
