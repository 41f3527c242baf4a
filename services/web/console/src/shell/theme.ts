const STORED_AS = 'onedoor-theme';

export function restoreTheme(): void {
  document.documentElement.style.colorScheme = localStorage.getItem(STORED_AS) ?? '';
}

/** Going back to the system's own scheme follows the system again. */
export function toggleTheme(): void {
  if (localStorage.getItem(STORED_AS)) localStorage.removeItem(STORED_AS);
  else localStorage.setItem(STORED_AS, matchMedia('(prefers-color-scheme: dark)').matches ? 'light' : 'dark');
  restoreTheme();
}
