// Large scenarios.

import { example } from "./app.js";

/** Scored for far longer than any test lasts. */
export const enormous = {
  ...example("logistic"),
  integration: { method: "monte_carlo", nodes: 1e7 },
  designs: [..."ABCDEFGH"].map((name, d) => ({
    name,
    points: Array.from({ length: 1000 }, (_, k) => [(6 * k + d / 2) / 1000]),
  })),
};

/** 100,000 even draws from 1 to 3, in 2 MB. */
export function draws() {
  const rows = Array.from({ length: 1e5 }, (_, k) => [1 + (k + 0.5 + 1e-7 * Math.sin(k)) / 5e4]);
  const scenario = { ...example("uniform"), title: "Draws", joint_prior: { parameters: ["θ"], rows } };
  scenario.parameters[0].prior = { kind: "joint" };
  return scenario;
}

/** Runs in the page. The end of each scenario that is safely in IndexedDB. */
export async function shelved() {
  const result = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
  if (!(await indexedDB.databases()).length) return "";
  const database = await result(indexedDB.open("priorwise"));
  const blobs = await result(database.transaction("work").objectStore("work").getAll());
  return Promise.all(blobs.map((blob) => blob.slice(-300).text())).then(String, () => "");
}
