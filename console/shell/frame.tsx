import { Menu as MenuIcon, Search } from 'lucide-react';
import { Component, type ReactNode, useEffect, useRef, useState } from 'react';
import { useLocation } from 'wouter';
import { Dialog } from '../parts/dialog.tsx';
import { focusScreen } from '../parts/page.tsx';
import { Failed } from '../parts/states.tsx';
import { Finder } from './finder.tsx';
import { Menu } from './menu.tsx';
import { Screens } from './screens.tsx';
import { useShop } from './shop.ts';

/** One screen's fault leaves the menu standing. After an upgrade, it may be a part that the server no longer has. */
class Guard extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};
  static getDerivedStateFromError = (error: Error) => ({ error });
  override render() {
    const { error } = this.state;
    return error ? <Failed error={error} retry={() => location.reload()} /> : this.props.children;
  }
}

function asksToSearch({ key, ctrlKey, metaKey, target }: KeyboardEvent): boolean {
  if (document.querySelector('dialog')) return false;
  if (ctrlKey || metaKey) return key === 'k';
  return key === '/' && !(target as Element).matches('input, textarea, select');
}

export function Frame() {
  const [path] = useLocation();
  const shop = useShop();
  const [open, setOpen] = useState<'menu' | 'finder'>();
  const close = () => setOpen(undefined);
  const find = () => setOpen('finder');

  // As after a page load, the reader starts again from the top of the new screen.
  const shownPath = useRef(path);
  useEffect(() => {
    if (shownPath.current === path) return;
    shownPath.current = path;
    scrollTo(0, 0);
    focusScreen();
  }, [path]);

  useEffect(() => {
    function listen(event: KeyboardEvent) {
      if (!asksToSearch(event)) return;
      event.preventDefault();
      setOpen('finder');
    }
    addEventListener('keydown', listen);
    return () => removeEventListener('keydown', listen);
  }, []);

  return (
    <div className="shell">
      <header className="side">
        <button type="button" className="skip" onClick={focusScreen}>
          Skip the menu
        </button>
        <Menu find={find} />
      </header>
      <header className="top">
        <button type="button" className="icon" aria-label="Menu" onClick={() => setOpen('menu')}>
          <MenuIcon />
        </button>
        <strong>{shop.name}</strong>
        <button type="button" className="icon" aria-label="Search" onClick={find}>
          <Search />
        </button>
      </header>
      <main tabIndex={-1} aria-labelledby="title">
        <Guard key={shop.id + path}>
          <Screens />
        </Guard>
      </main>
      {open === 'finder' && <Finder close={close} />}
      {open === 'menu' && (
        <Dialog title="Menu" close={close}>
          <Menu find={find} leave={close} />
        </Dialog>
      )}
    </div>
  );
}
