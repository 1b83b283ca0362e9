import type { Tone } from "../parts/badge.tsx";
import { Panel } from "../parts/panel.tsx";

interface Props {
  readonly title: string;
  /** One for each column. */
  readonly times: readonly string[];
  /** Stacked, the first at the bottom. A `null` draws nothing. */
  readonly series: readonly {
    readonly name: string;
    readonly tone: Tone;
    readonly values: readonly (number | null)[];
  }[];
  readonly format: (value: number) => string;
  /** What a round value is a whole number of, the smallest first. */
  readonly units?: readonly [number, ...number[]];
}

/** To one digit of the largest unit that fits. */
function roundedUp(value: number, units: readonly [number, ...number[]]): number {
  const unit = units.findLast((each) => each <= value) ?? units[0];
  const step = unit * 10 ** Math.floor(Math.log10(Math.max(1, value / unit)));
  return Math.max(1, Math.ceil(value / step)) * step;
}

/** Columns over time, with the same figures as a table for whoever cannot see or point at them. */
export function Chart({ title, times, series, format, units = [1] }: Props) {
  const totals = times.map((_, index) => series.reduce((sum, { values }) => sum + (values[index] ?? 0), 0));
  const top = 2 * roundedUp(Math.max(...totals) / 2, units);
  const shown = (value?: number | null): string => (typeof value === "number" ? format(value) : "none");
  const legend = series.map(({ name, tone }) => (
    <span key={name} class="key">
      <i class={`bar ${tone}`} /> {name}
    </span>
  ));
  return (
    <Panel title={title} aside={legend}>
      <div class="chart" role="img" aria-label={`${title}, from ${times[0]} to ${times.at(-1)}. A table follows.`}>
        <div class="scale quiet">
          {[top, top / 2].map((value) => (
            <span key={value}>{format(value)}</span>
          ))}
          <span>0</span>
        </div>
        <div class="plot">
          {times.map((time, index) => (
            <div
              key={index}
              title={`${time}: ${series.map(({ name, values }) => `${name} ${shown(values[index])}`).join(", ")}`}
            >
              {series.map(({ name, tone, values }) => {
                const value = values[index];
                return value ? (
                  <i key={name} class={`bar ${tone}`} style={{ height: `${(100 * value) / top}%` }} />
                ) : null;
              })}
            </div>
          ))}
        </div>
        <div class="times quiet">
          {[0, Math.floor(times.length / 2), times.length - 1].map((index) => (
            <span key={index}>{times[index]}</span>
          ))}
        </div>
      </div>
      <details class="folded">
        <summary class="quiet">As a table</summary>
        <table class="figures">
          <thead>
            <tr>
              <th scope="col">From</th>
              {series.map(({ name }) => (
                <th key={name} scope="col">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {times.map((time, index) => (
              <tr key={index}>
                <th scope="row">{time}</th>
                {series.map(({ name, values }) => (
                  <td key={name}>{shown(values[index])}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </details>
    </Panel>
  );
}
