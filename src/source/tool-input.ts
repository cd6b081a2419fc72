/** Files that a runner or a compiler reads for itself: configs, manifests and lockfiles. */
export const TOOL_INPUT =
  /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?|bunfig\.toml|[jt]sconfig[^/]*\.json|\.(babel|swc|mocha|nyc|c8|npm|yarn|postcss|browserslist)rc[^/]*|\.env[^/]*|\.nvmrc|\.node-version|(vite|vitest|jest|babel|postcss)\.(config|workspace|projects)\.[^/]*)$/;
