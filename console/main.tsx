import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { Router } from 'wouter';
import { BASE_PATH } from './api/client.ts';
import { cache } from './api/hooks.ts';
import { Toasts } from './parts/toasts.tsx';
import { App } from './shell/app.tsx';

createRoot(document.getElementById('console') as HTMLElement).render(
  <QueryClientProvider client={cache}>
    <Router base={`${BASE_PATH}/console`}>
      <App />
    </Router>
    <Toasts />
  </QueryClientProvider>,
);
