import js from "@eslint/js";
import globals from "globals";

/** What Safari 16 lacks and the type check lets through. docs/browsers.md names it as the oldest that works. */
const TOO_NEW = [
  "StaticBlock",
  "Literal[regex.pattern=/\\(\\?<[=!]/]",
  "MemberExpression[object.name='AbortSignal'][property.name='any']",
  "MemberExpression[object.name='URL'][property.name=/^(parse|canParse)$/]",
];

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
      ],
    },
  },
  {
    ignores: ["admin/**"],
    rules: { "no-restricted-syntax": ["error", ...TOO_NEW.map((selector) => ({ selector, message: "Safari 16 lacks it." }))] },
  },
  {
    files: ["web/lobby/browsercheck.js"],
    languageOptions: { ecmaVersion: 5, sourceType: "script" },
    rules: { "no-var": "off" },
  },
  { files: ["web/test/**", "e2e/testdata/colyseus/**"], languageOptions: { globals: globals.node } },
  { files: ["e2e/**"], languageOptions: { globals: { cheat: "readonly", probe: "readonly" } } },
];
