import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    files: ["page/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: "Users' text must stay text: use el()." }))],
    },
  },
  { files: ["browser/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
