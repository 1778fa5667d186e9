// What the SVG and the page have in common.
/* exported captionWithin, matcherFor, gapAfter, DIMMED */

const FEWEST_CHARACTERS = 3;
// The opacity of the boxes that a search does not match.
const DIMMED = 0.25;

// The longest form of a name that fits, or else the start of the shortest.
function captionWithin({full, brief, last}, characters) {
  if (characters < FEWEST_CHARACTERS) return '';
  const whole = [full, brief, last].find((form) => form.length <= characters);
  return whole === undefined ? `${last.slice(0, Math.floor(characters) - 1)}…` : whole;
}

function gapAfter(boxWidth) {
  return Math.min(0.7, boxWidth / 8);
}

// Names are full of brackets and stars, so a query matches as plain text as well as a regular expression.
// Case matters only if the query has capitals.
function matcherFor(query) {
  const ignoresCase = query === query.toLowerCase();
  const containsQuery = (name) => (ignoresCase ? name.toLowerCase() : name).includes(query);
  try {
    const pattern = new RegExp(query, ignoresCase ? 'iu' : 'u');
    // "[unknown]" is a name far more often than a set of letters.
    if (!/^\[[^\]]*\]$/.test(query)) return (name) => containsQuery(name) || pattern.test(name);
  } catch (notAPattern) {
    // Then it is only text.
  }
  return containsQuery;
}
