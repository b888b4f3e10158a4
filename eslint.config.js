import js from "@eslint/js";
import globals from "globals";

const TOO_NEW = "Safari 16 lacks it.";

export default [
  { ignores: ["examples/vite/dist"] },
  js.configs.recommended,
  {
    languageOptions: { ecmaVersion: 2022, globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      // Pages must run under a strict content security policy, and names must stay text.
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: "Use textContent." })),
        ...["randomUUID", "subtle"].map((property) => ({ property, message: "A phone on plain HTTP lacks it." })),
        ...[["AbortSignal", "any"], ["URL", "parse"], ["URL", "canParse"]].map(([object, property]) => ({ object, property, message: TOO_NEW })),
      ],
      // The rest of ES2022's syntax is in every browser that docs/browsers.md names.
      "no-restricted-syntax": ["error", ...["StaticBlock", "Literal[regex.pattern=/\\(\\?<[=!]/]"].map((selector) => ({ selector, message: TOO_NEW }))],
    },
  },
  {
    files: ["web/lobby/browsercheck.js"],
    languageOptions: { ecmaVersion: 5, sourceType: "script" },
    rules: { "no-var": "off" },
  },
  { files: ["web/test/**", "e2e/testdata/colyseus/**"], languageOptions: { globals: globals.node } },
  { files: ["e2e/**"], languageOptions: { globals: { cheat: "readonly", probe: "readonly" } } },
];
