// The jobs that are timed. Each is a scenario, which is scored unless `search` is set.

import { readdirSync, readFileSync } from "node:fs";
import { example } from "../browser/app.js";

const FOLDER = new URL("workloads/", import.meta.url);

const range = (count, item) => Array.from({ length: count }, (_, k) => item(k));
const mapped = (object, entry) => Object.fromEntries(Object.entries(object).map(entry));

/** Well-spread numbers between 0 and 1, in a stream for each `j`. */
const spread = (k, j) => Math.round((((k + 1) * Math.sqrt([2, 3, 5, 7, 11, 13][j])) % 1) * 1e4) / 1e4;

export const withDraws = (scenario, method, nodes) => ({ ...scenario, integration: { method, nodes } });

/** The jobs that a reference implementation does too. */
export const targets = Object.fromEntries(
  readdirSync(FOLDER).map((file) => [
    file.replace(".json", ""),
    { scenario: JSON.parse(readFileSync(new URL(file, FOLDER))), search: file.startsWith("search") },
  ]),
);

const uniform = (min, max) => ({ kind: "uniform", min, max });
const normal = (mean, sd) => ({ kind: "normal", mean, sd });
const logNormal = (median, sd) => ({ kind: "log_normal", log_mean: Math.log(median), log_sd: sd });
const gamma = (shape, rate) => ({ kind: "gamma", shape, rate });

/** A regression on factors from 0 to 10, with two designs of this many points. */
function regression(formula, priors, { factors = ["x"], points = 6, designs = 2, ...model } = {}) {
  const design = (d) => ({
    name: `Design ${d + 1}`,
    points: range(points, (k) => factors.map((_, j) => 10 * spread(k + d * points, j))),
  });
  return {
    version: 1,
    model: {
      kind: "regression",
      formula,
      family: "normal",
      factors: factors.map((name) => ({ name, min: 0, max: 10 })),
      ...model,
    },
    parameters: Object.entries(priors).map(([name, prior]) => ({ name, prior })),
    designs: range(designs, design),
  };
}

const hill = (prior, options) =>
  regression("e0 + top*x^h/(half^h + x^h)", { e0: normal(0, 1), top: uniform(1, 2), half: prior, h: uniform(1, 3) }, options);
const growth = (options) =>
  regression("a/(1 + exp(-r*(x - m)))", { a: normal(10, 1), r: logNormal(1, 0.3), m: normal(5, 1) }, options);
/** Without an end to the rate's tail, no variance has an expectation. */
function boundedGrowth() {
  const scenario = growth();
  Object.assign(scenario.parameters[1].prior, { min: 0.5, max: 2 });
  Object.assign(scenario.parameters[2].prior, { min: 3, max: 7 });
  return scenario;
}
const doses = (link, options) =>
  regression("b*(x - a)", { a: normal(5, 1), b: gamma(4, 4) }, { family: "binomial", link, ...options });
const decay = (options) => regression("a - k*x", { a: normal(2, 0.3), k: gamma(9, 30) }, { link: "log", ...options });

function counts(factors, options) {
  const names = range(factors, (j) => `x${j + 1}`);
  const slopes = Object.fromEntries(names.map((_, j) => [`b${j + 1}`, normal(0.1 * (j - 1), 0.05)]));
  const formula = ["b0", ...names.map((name, j) => `b${j + 1}*${name}`)].join(" + ");
  return regression(formula, { b0: normal(1, 0.5), ...slopes }, { family: "poisson", link: "log", factors: names, points: 16, ...options });
}

const priors = {
  fixed: { kind: "fixed", value: 3 },
  discrete: { kind: "discrete", values: [2, 3, 5], weights: [1, 2, 1] },
  uniform: uniform(1, 6),
  "log-uniform": { kind: "log_uniform", min: 1, max: 6 },
  "truncated normal": { ...normal(3, 1), min: 0.5 },
  "log-normal": logNormal(3, 0.4),
  gamma: gamma(6, 2),
  beta: { kind: "beta", alpha: 2, beta: 3, min: 1, max: 6 },
  triangular: { kind: "triangular", min: 1, mode: 2, max: 6 },
};

const models = {
  ...mapped(priors, ([name, prior]) => [`${name} prior`, hill(prior)]),
  "correlated priors": { ...growth(), correlations: [{ between: ["r", "m"], rho: -0.5 }] },
  ...mapped({ logit: 0, probit: 0, cloglog: 0 }, ([link]) => [`binomial ${link}`, doses(link)]),
  Poisson: decay({ family: "poisson" }),
  "gamma family": decay({ family: "gamma", shape: 5 }),
  "proportional error": growth({ sd: "0.1 + 0.2*mean" }),
  ...mapped({ D: 0, A: 0, E: 0, trace: 0 }, ([kind]) => [`criterion ${kind}`, { ...boundedGrowth(), criterion: { kind } }]),
  "no expectation": { ...growth(), criterion: { kind: "A" } },
  "a target": { ...boundedGrowth(), criterion: { kind: "A", targets: [{ formula: "m + log(9)/r" }] } },
  "6 factors": counts(6),
};

const constrained = {
  "24 runs in 4 equal groups": [growth(), { runs: 24, groups: 4, equal_runs: true }],
  "10 runs spaced apart": [growth(), { runs: 10, min_spacing: 0.5 }],
  "a cut region": [counts(2), { constraints: ["x1 + x2 <= 12"] }],
  "20 runs in a cut region": [counts(3), { runs: 20, constraints: ["x1^2 + x2^2 <= 80"] }],
};

export const features = {
  ...mapped(models, ([name, scenario]) => [`score, ${name}`, { scenario }]),
  ...mapped(models, ([name, scenario]) => [`search, ${name}`, { scenario, search: true }]),
  ...mapped(constrained, ([name, [scenario, search]]) => [`search, ${name}`, { scenario: { ...scenario, search }, search: true }]),
};

const drawn = (rows) => ({
  ...doses("logit"),
  parameters: ["a", "b"].map((name) => ({ name, prior: { kind: "joint" } })),
  joint_prior: { parameters: ["a", "b"], rows: range(rows, (k) => [3 + 4 * spread(k, 0), 0.5 + spread(k, 1)]) },
});

export const large = {
  "score, 100,000 joint rows": { scenario: drawn(100_000) },
  "search, 100,000 joint rows": { scenario: drawn(100_000), search: true },
  "score, 10,000 points": { scenario: doses("logit", { points: 10_000, designs: 1 }) },
  "score, 20 designs": { scenario: growth({ designs: 20 }) },
  "score, 6 factors by 1,000,000 draws": { scenario: withDraws(counts(6), "monte_carlo", 1e6) },
};

/** The view of who wins as the first setting of each of the first two priors moves. */
const flipMap = ({ parameters }) =>
  `&show=flips&along=${[0, 1].map((i) => `${i}.${Object.keys(parameters[i].prior)[1]}`)}`;

/** Timed until all that the view shows is final. */
export const views = {
  "curves, checks and flip tracks, logistic": { scenario: example("logistic"), whole: true },
  "curves, checks and flip tracks, sampling times": { scenario: example("sampling-times"), whole: true },
  "curves, checks and flip tracks, growth": { scenario: growth(), whole: true },
  "flip map, logistic": { scenario: example("logistic"), view: flipMap(example("logistic")), whole: true },
  "flip map, growth": { scenario: growth(), view: flipMap(growth()), whole: true },
};

const csv = (head, rows) => [head, ...range(rows, (k) => head.map((_, j) => 1 + spread(k, j)))].join("\n");

/** A table to read, or else the report to write. */
export const files = {
  "import, 10 points": { scenario: doses("logit"), table: csv(["x"], 10) },
  "import, 10,000 points of 6 factors": { scenario: counts(6), table: csv(range(6, (j) => `x${j + 1}`), 10_000) },
  "import, 100,000 draws": { scenario: doses("logit"), table: csv(["a", "b"], 100_000), pageOnly: true },
  "report, logistic": { scenario: example("logistic") },
  "report, 20 designs": { scenario: growth({ designs: 20, sd: "0.5" }) },
  "report, 100,000 joint rows": { scenario: drawn(100_000) },
};

const sized = ({ nodes = 100_000, ...options }) => ({ scenario: withDraws(growth(options), "sobol", nodes) });

export const scalings = {
  nodes: [sized({ nodes: 300_000 }), sized({ nodes: 3_000_000 })],
  points: [sized({ points: 30 }), sized({ points: 300 })],
  designs: [sized({ designs: 2 }), sized({ designs: 20 })],
  "joint rows": [{ scenario: drawn(10_000) }, { scenario: drawn(100_000) }],
};
