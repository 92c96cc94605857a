"""JavaScript and TypeScript, with JSX and Vue single-file components."""
