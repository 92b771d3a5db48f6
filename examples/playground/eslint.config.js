import typescript from "typescript-eslint";
import shared from "./node_modules/retcon/eslint.config.js";

// The package's rules, less those that would check all the types a second time.
export default [
  ...shared,
  typescript.configs.disableTypeChecked,
  { languageOptions: { parserOptions: { tsconfigRootDir: import.meta.dirname } } },
];
