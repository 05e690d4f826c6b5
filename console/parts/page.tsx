import { ChevronLeft } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { Link, useLocation } from 'wouter';

interface PageProps {
  title: string;
  badge?: ReactNode;
  about?: ReactNode;
  back?: [label: string, href: string];
  /** Screens that belong together, by their paths. */
  tabs?: Record<string, string>;
  actions?: ReactNode;
  children: ReactNode;
}

export const focusScreen = (): void => document.querySelector('main')?.focus({ preventScroll: true });

export function Page({ title, badge, about, back, tabs, actions, children }: PageProps) {
  const [path] = useLocation();
  useEffect(() => {
    document.title = `${title} · Tillgate`;
  }, [title]);
  return (
    <>
      <header className="page-head">
        <div>
          {back && (
            <Link className="back" href={back[1]}>
              <ChevronLeft /> {back[0]}
            </Link>
          )}
          <div className="row">
            <h1 id="title">{title}</h1>
            {badge}
          </div>
          {about && <p>{about}</p>}
        </div>
        <div className="row">{actions}</div>
      </header>
      {tabs && (
        <nav className="tabs" aria-label="Sections">
          {Object.entries(tabs).map(([href, label]) => (
            <Link key={href} href={href} aria-current={href === path ? 'page' : undefined}>
              {label}
            </Link>
          ))}
        </nav>
      )}
      {children}
    </>
  );
}

export const Card = ({ title, actions, children }: { title?: string; actions?: ReactNode; children: ReactNode }) => (
  <section className="card">
    {title && (
      <header>
        <h2>{title}</h2>
        <div className="row">{actions}</div>
      </header>
    )}
    {children}
  </section>
);

export const Split = ({ children, aside }: { children: ReactNode; aside: ReactNode }) => (
  <div className="split">
    <div className="stack">{children}</div>
    <div className="stack">{aside}</div>
  </div>
);

export const Figures = ({ of }: { of: [name: string, value: string, under?: string][] }) => (
  <dl className="figures">
    {of.map(([name, value, under]) => (
      <div key={name}>
        <dt>{name}</dt>
        <dd>
          {value}
          {under && <small>{under}</small>}
        </dd>
      </div>
    ))}
  </dl>
);
