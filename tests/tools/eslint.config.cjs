// Run from the top of the repository, with NODE_PATH at target/tools/node_modules.
const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  {
    files: ["src/**/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    // Page scripts call each other's top-level names, and Rust calls the rest. tsc checks that each name exists.
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
  {
    files: ["src/browser/extension/**/*.js", "src/viewer/js/*.js"],
    languageOptions: { sourceType: "module" },
  },
  { files: ["tests/**/*.cjs"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
];
