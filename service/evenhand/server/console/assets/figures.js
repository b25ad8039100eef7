// A choice of figure, with its chart from the API and a table beneath.
import { download, get } from "./api.js";
import { card, coded, field, fill, h, problem, select } from "./dom.js";
import { FAIR_RATE } from "./words.js";

const record = (names) => names.map((name) => `"${name.replaceAll('"', '""')}"`).join(",");
export const identity = (figure) => JSON.stringify([figure.metric, figure.attributes, figure.context, figure.class, figure.field]);

function describe(figure, catalog) {
  return [
    catalog.get(figure.metric)?.title ?? figure.metric,
    figure.field !== "value" && `(${figure.field === "fair_rate" ? "FairRate" : figure.field.replaceAll("_", " ")})`,
    figure.attributes.length && `by ${figure.attributes.join(" × ")}`,
    figure.context.length && `within ${figure.context.join(" × ")}`,
    figure.class !== null && `for class ${figure.class}`,
  ].filter(Boolean).join(" ");
}

export async function figureViewer({ path, query, figures, first, tableFor, signal }) {
  const catalog = new Map((await get("catalog")).data.map((metric) => [metric.id, metric]));
  const reading = h("span");
  const choice = select(figures.map((figure, at) => [at, describe(figure, catalog)]), figures.indexOf(first), { onchange: draw });
  const [chart, rows] = [h("div", { className: "chart" }), h("div", { className: "card list" })];
  let drawing = new AbortController();

  async function draw() {
    drawing.abort();
    const own = AbortSignal.any([signal, (drawing = new AbortController()).signal]);
    const figure = figures[choice.value];
    const named = { metric: figure.metric, attributes: record(figure.attributes), context: record(figure.context), class: figure.class, field: figure.field };
    const width = Math.max(300, Math.min(chart.clientWidth, 2000));
    const metric = catalog.get(figure.metric);
    fill(reading, figure.field === "fair_rate" ? FAIR_RATE : figure.field === "value" && metric && coded(`${metric.formula} ${metric.reading}`));
    fill(rows, tableFor(figure));
    chart.ariaBusy = "true";
    try {
      const src = URL.createObjectURL(await download(path, "image/svg+xml", { ...query, ...named, width }, own));
      own.addEventListener("abort", () => URL.revokeObjectURL(src));
      fill(chart, h("img", { src, alt: `${describe(figure, catalog)}. The table below has its figures.` }));
    } catch (error) {
      if (own.aborted) return;
      fill(chart, problem(error));
    }
    chart.ariaBusy = "false";
  }

  // The chart is drawn to fit, so it waits until it is on the page.
  const placed = new ResizeObserver(() => chart.clientWidth && (placed.disconnect(), setTimeout(draw)));
  placed.observe(chart);
  return [card("", field("Figure", choice, reading), chart), rows];
}
