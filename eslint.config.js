import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['.tools/', '.forge/', 'dist/', '**/node_modules/', '**/.venv/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser }, rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  { files: ['**/*.mjs', '**/*.cjs', 'examples/**'], languageOptions: { globals: globals.node } },
];
