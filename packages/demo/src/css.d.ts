// Vite turns an import of a style sheet into a link.
declare module '*.css'
