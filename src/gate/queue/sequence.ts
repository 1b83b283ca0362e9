let last = 0;

/** Numbers what happens in this process, in order. The wall clock cannot, since it may be set back. */
export const nextInSequence = (): number => ++last;
