import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "target", "test-results"] },
  js.configs.recommended,
  { files: ["public/loader.js"], languageOptions: { globals: globals.browser } },
  {
    files: ["public/worker-loader.js"],
    languageOptions: { sourceType: "script", globals: { ...globals.worker, wasm_bindgen: false } },
  },
  {
    files: ["public/offline.js"],
    languageOptions: { sourceType: "script", globals: { ...globals.serviceworker, RELEASE: false } },
  },
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
