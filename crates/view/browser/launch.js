import { chromium } from "playwright-core";

/** Starts the Chromium that CHROMIUM names, with its own traffic turned off. */
export function launch() {
  return chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-background-networking", "--disable-component-update"] });
}
