import { Upload } from 'lucide-react';
import { type DragEvent, type ReactNode, useState } from 'react';

interface DropzoneProps {
  label: string;
  busy: boolean;
  take: (file: File) => void;
  children: ReactNode;
}

/** A file input underneath, so that it works by keyboard and by touch as well. */
export function Dropzone({ label, busy, take, children }: DropzoneProps) {
  const [over, setOver] = useState(false);
  const offer = (files: FileList | null) => files?.[0] && !busy && take(files[0]);
  function drag(event: DragEvent) {
    event.preventDefault();
    setOver(event.type === 'dragover');
    if (event.type === 'drop') offer(event.dataTransfer.files);
  }
  return (
    <label className="dropzone" data-over={over} aria-busy={busy} onDragOver={drag} onDragLeave={drag} onDrop={drag}>
      <Upload />
      <strong>{label}</strong>
      <small>{children}</small>
      <input
        type="file"
        className="unseen"
        onChange={({ target }) => {
          offer(target.files);
          // Otherwise the same file, once mended, could not be chosen again.
          target.value = '';
        }}
      />
    </label>
  );
}
