// Puppeteer as a client of `cdp-url`, on a session that is signed in to the shop.

const puppeteer = require("puppeteer-core");

async function main() {
  const browser = await puppeteer.connect({ browserWSEndpoint: process.argv[2] });
  const titles = async () => {
    const pages = await browser.pages();
    return (await Promise.all(pages.map((page) => page.title()))).join();
  };
  console.log(await titles());
  const [first] = await browser.pages();
  const page = await browser.newPage();
  await page.goto(first.url());
  console.log(await page.$eval("h1", (heading) => heading.textContent));
  await page.goto(new URL("/login", first.url()).href);
  console.log(await titles());
  await page.close();
  console.log(await titles());
  await browser.setCookie({ name: "from-puppeteer", value: "1", domain: new URL(first.url()).hostname });
  await browser.close();
}

main();
