// The pages, as `contents.py` packs them. A page is its number, and a column is `names` and `codes`.

async function unpacked(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let n = 0; n < letters.length; n++) bytes[n] = letters.charCodeAt(n);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const data = await unpacked(document.getElementById("data").textContent);
const NONE = data.none;
const everyPage = [...data.urls.keys()];
const valueOf = (column, page) => column.names[column.codes[page]];
const siteOf = (page) => valueOf(data.site, page);
const labelsOf = (page) => valueOf(data.labels, page);
const scoredClassOf = (page) => valueOf(data.class, page);
const hasLabels = data.labels.names.some((labels) => labels.length);

function once(compute) {
  let value;
  return () => (value ??= compute());
}

function grouped(items, keyOf) {
  const found = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!found.get(key)?.push(item)) found.set(key, [item]);
  }
  return found;
}

function readable(url) {
  try {
    return url.includes("%") ? decodeURI(url).replace(/[\p{Cc}\p{Cf}]/gu, encodeURI) : url;
  } catch {
    return url;
  }
}

const largestFirst = (groups) => [...groups].sort((a, b) => b[1].length - a[1].length);

// For each page, all pages of its group, or undefined if it is alone.
const groupOf = new Array(everyPage.length);
for (const pages of grouped(everyPage, (page) => data.group.codes[page] * data.site.names.length + data.site.codes[page]).values()) {
  if (pages.length > 1 && valueOf(data.group, pages[0])) for (const page of pages) groupOf[page] = pages;
}

// The pattern of a page's group, less the host if that is the site's name.
function patternOf(page) {
  const [name, site] = [valueOf(data.group, page), siteOf(page)];
  const host = name.split("/", 1)[0];
  return host === site || host === `www.${site}` ? name.slice(host.length) : name;
}
