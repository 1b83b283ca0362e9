/** Slipway's messages put commands in backticks. Nothing else in them is markup. */
export const Inline = ({ text }: { text: string }) => (
  <>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>
);

export const Prose = ({ text }: { text: string }) => (
  <p>
    <Inline text={text} />
  </p>
);
