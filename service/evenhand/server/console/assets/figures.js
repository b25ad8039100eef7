// A choice of figure, with its chart from the API and a table beneath.
import { amend, query as address } from "./address.js";
import { download, get, record } from "./api.js";
import { card, coded, Component, field, h, problem, select } from "./dom.js";
import { FAIR_RATE } from "./words.js";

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

// It is drawn to fit, so it is asked for once it is on the page.
class Chart extends Component {
  leaving = new AbortController();

  async componentDidMount() {
    const { signal } = this.leaving;
    const width = Math.max(300, Math.min(this.base.clientWidth, 2000));
    try {
      this.setState({ src: URL.createObjectURL(await download(this.props.path, "image/svg+xml", { ...this.props.query, width }, signal)) });
    } catch (error) {
      if (!signal.aborted) this.setState({ error });
    }
  }

  componentWillUnmount() {
    this.leaving.abort();
    URL.revokeObjectURL(this.state.src);
  }

  render({ alt }, { src, error }) {
    return h("div", { className: "chart", "aria-busy": !src && !error }, src ? h("img", { src, alt }) : problem(error));
  }
}

export async function figureViewer({ path, query, figures, first, tableFor }) {
  const catalog = new Map((await get("catalog")).data.map((metric) => [metric.id, metric]));
  const choices = figures.map((figure) => [identity(figure), describe(figure, catalog)]);
  const loaded = Date.now();
  return () => {
    const figure = figures.find((one) => identity(one) === address().figure) ?? first;
    const named = { metric: record(figure.metric), attributes: record(...figure.attributes), context: record(...figure.context), class: figure.class, field: figure.field };
    const metric = catalog.get(figure.metric);
    const hint = figure.field === "fair_rate" ? FAIR_RATE : figure.field === "value" && metric && coded(`${metric.formula} ${metric.reading}`);
    const alt = `${describe(figure, catalog)}. The table below has its figures.`;
    const chart = h(Chart, { key: `${loaded} ${identity(figure)}`, path, query: { ...query, ...named }, alt });
    return [card("", field("Figure", select(choices, identity(figure), (chosen) => amend({ figure: chosen })), { hint }), chart), tableFor(figure)];
  };
}
