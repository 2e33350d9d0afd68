// What the tests share: a folder, the binary that CONSA names, and a browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";

import { launch } from "./launch.js";

export const folder = mkdtempSync(join(tmpdir(), "consa-"));
const browser = await launch();
after(() => browser.close().then(() => rmSync(folder, { recursive: true })));

export const consa = (...args) => execFileSync(process.env.CONSA, args, { cwd: folder, encoding: "utf8", stdio: "pipe", maxBuffer: 1e8 });

/** Opens the last report. Its test fails on any error, dialog or request. */
export async function open(t, fragment = "", options = {}) {
  const [page, trouble, address] = [await browser.newPage(options), [], pathToFileURL(join(folder, "run.html")).href];
  page.on("console", (message) => trouble.push(message.text()));
  page.on("pageerror", (error) => trouble.push(error.stack));
  page.on("dialog", (dialog) => trouble.push(dialog.message()));
  page.on("request", (request) => request.url().startsWith(address) || trouble.push(request.url()));
  t.after(() => page.close().then(() => assert.deepEqual(trouble, [])));
  await page.goto(`${address}#${fragment}`);
  await page.waitForSelector('body[aria-busy="false"]');
  // Firefox's driver cannot set the system's colours, so there the page's own switch stands in.
  if (process.env.FIREFOX && options.colorScheme === "dark") await page.keyboard.press("t");
  return page;
}

export function view(t, args, fragment) {
  consa("run", ...args, "--report", "run.html", "--log", "run.jsonl");
  return open(t, fragment);
}

export const textOf = (page, selector) => page.locator(selector).innerText();
export const pixels = (page) => page.locator("#map").evaluate((map) => map.toDataURL());


/** The data of the last report. */
export function packed() {
  const [, text] = /id="data"[^>]*>([^<]*)</.exec(readFileSync(join(folder, "run.html"), "utf8"));
  return JSON.parse(gunzipSync(Buffer.from(text, "base64")));
}

/** The events of the last log. */
export const logged = () => readFileSync(join(folder, "run.jsonl"), "utf8").trim().split("\n").slice(1).map((line) => JSON.parse(line));
