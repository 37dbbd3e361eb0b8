import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { App } from './App.tsx'
import { Notice } from './parts/Notice.tsx'

const root = createRoot(document.getElementById('root') as HTMLElement, {
  onUncaughtError(error) {
    reportError(error)
    root.render(<Notice title="This page cannot be shown">Reload it. The browser’s console has the cause.</Notice>)
  },
})

root.render(
  <StrictMode>
    <App />
  </StrictMode>,
)
