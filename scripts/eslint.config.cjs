const globals = Object.fromEntries(Object.getOwnPropertyNames(globalThis).map((name) => [name, false]));

module.exports = [
    require("@eslint/js").configs.recommended,
    { languageOptions: { sourceType: "commonjs", globals } },
];
