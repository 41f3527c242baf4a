import { AlertDialog } from '@base-ui/react/alert-dialog';
import { Switch } from '@base-ui/react/switch';
import { Toggle } from '@base-ui/react/toggle';
import { ToggleGroup } from '@base-ui/react/toggle-group';
import type { ComponentProps, FormEvent, ReactNode } from 'react';

interface OnOffProps {
  label: string;
  on: boolean;
  disabled?: boolean;
  onChange(on: boolean): void;
}

export function OnOff({ label, on, disabled, onChange }: OnOffProps): ReactNode {
  return (
    <Switch.Root
      className="switch"
      aria-label={label}
      checked={on}
      disabled={disabled}
      onCheckedChange={(next) => onChange(next)}
    >
      <Switch.Thumb className="thumb" />
    </Switch.Root>
  );
}

interface ChoiceProps<Value extends string> {
  label: string;
  options: Record<Value, string>;
  value: Value;
  onChange(value: NoInfer<Value>): void;
}

export function Choice<Value extends string>({ label, options, value, onChange }: ChoiceProps<Value>): ReactNode {
  return (
    <ToggleGroup
      className="choice"
      aria-label={label}
      value={[value]}
      onValueChange={([next]) => next && onChange(next)}
    >
      {Object.entries<string>(options).map(([option, name]) => (
        <Toggle key={option} value={option}>
          {name}
        </Toggle>
      ))}
    </ToggleGroup>
  );
}

export function Field({ label, ...input }: { label: string } & ComponentProps<'input'>): ReactNode {
  return (
    <label className="field">
      {label}
      <input autoComplete="off" {...input} />
    </label>
  );
}

/** A form's `onSubmit`, given its fields by name, trimmed. */
export function withFields(use: (fields: Record<string, string>) => void): (event: FormEvent<HTMLFormElement>) => void {
  return (event) => {
    event.preventDefault();
    use(
      Object.fromEntries([...new FormData(event.currentTarget)].map(([name, value]) => [name, String(value).trim()])),
    );
  };
}

/** A button for what cannot be undone. */
export function Confirm({
  verb,
  what,
  children,
  onConfirm,
}: {
  verb: string;
  what: string;
  children: ReactNode;
  onConfirm(): void;
}): ReactNode {
  return (
    <AlertDialog.Root>
      <AlertDialog.Trigger className="button">{verb}</AlertDialog.Trigger>
      <AlertDialog.Portal>
        <AlertDialog.Backdrop className="backdrop" />
        <AlertDialog.Popup className="dialog stack">
          <AlertDialog.Title>{`${verb} ${what}?`}</AlertDialog.Title>
          <AlertDialog.Description className="quiet">{children}</AlertDialog.Description>
          <div className="row end">
            <AlertDialog.Close className="button">Cancel</AlertDialog.Close>
            <AlertDialog.Close className="button danger" onClick={onConfirm}>
              {verb}
            </AlertDialog.Close>
          </div>
        </AlertDialog.Popup>
      </AlertDialog.Portal>
    </AlertDialog.Root>
  );
}

export function Overridden({ onRevert }: { onRevert(): void }): ReactNode {
  return (
    <>
      <span className="badge waiting">Differs from the file</span>
      <button type="button" className="button" onClick={onRevert}>
        Revert
      </button>
    </>
  );
}
