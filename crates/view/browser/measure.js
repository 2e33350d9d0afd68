// How long a report takes to open, and to show each frame of a scrub: `node browser/measure.js REPORT.html`.
import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";

import { launch } from "./launch.js";

const [report, browser] = [process.argv[2], await launch()];
const page = await browser.newPage({ viewport: { width: 1360, height: 800 } });
await page.goto(pathToFileURL(report).href);
await page.waitForSelector('body[aria-busy="false"]');
const opened = await page.evaluate(() => performance.now());
console.log(`${(statSync(report).size / 1e6).toFixed(1)} MB, open in ${Math.round(opened)} ms`);
for (const [view, keys] of Object.entries({ dialogue: "1", sequence: "2", "one agent, as it believes": "aab3" })) {
  for (const key of keys) await page.keyboard.press(key);
  const gaps = await page.locator("#scrubber").evaluate(async (scrubber) => {
    const times = [];
    for (let step = 0; step <= 500; step++) {
      scrubber.value = Math.round((scrubber.max * step) / 500);
      scrubber.dispatchEvent(new Event("input"));
      times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, at) => time - times[at]).sort((a, b) => a - b);
  });
  console.log(`${view}: ${gaps[250].toFixed(0)} ms a frame at the median, ${gaps[475].toFixed(0)} ms at the 95th percentile`);
}
await browser.close();
