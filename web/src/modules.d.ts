declare module "robolab:demos" {
  const demos: Record<string, (() => Promise<{ default: import("./shell").Demo }>) | undefined>;
  export default demos;
}

declare module "*.css";
