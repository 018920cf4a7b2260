// The lists of the busiest places, countries and NUTS regions. A click on a row narrows the filters to it.
"use strict";

const placesInSight = (counts) => ranked(counts.place).map(([place, posts]) => ({ ...data.places[place], posts }));

function showRankings(counts) {
  const places = placesInSight(counts);
  const named = places.filter(({ kind }) => kind !== "pool");
  showRanking("top-places", named.map(placeRow), "No post here has a place.");
  byId("save-places").disabled = !places.length;
  const countries = grouped(places, (place) => place.country);
  showRanking("top-countries", countries.map(countryRow), "No post here has a country.");
  showRegions(places);
}

function placeRow(place) {
  return { name: placeName(place), context: placeContext(place), posts: place.posts, choice: { places: place.id } };
}

const countryRow = ([country, posts]) => ({ name: countryName(country), posts, choice: { country } });

/** A code has two letters and a character for each level. */
function showRegions(places) {
  const length = 2 + (["1", "3"].includes(chosen.level) ? Number(chosen.level) : 2);
  const regions = grouped(places, ({ nuts }) => nuts?.length >= length && nuts.slice(0, length));
  const rows = regions.map(([code, posts]) => {
    // Under a filter by one of its parts, a region's row counts only that part.
    const nuts = chosen.nuts.startsWith(code) ? chosen.nuts : code;
    return { name: regionName(code), context: code, posts, choice: { nuts } };
  });
  const coarser = sum(places.filter(({ nuts }) => nuts?.length < length).map(({ posts }) => posts));
  showRanking("top-regions", rows, !coarser && "No post here lies in a European statistical region.");
  if (coarser) byId("top-regions").append(note(`Known only to a coarser level: ${plural(coarser, "post")}`));
}

/** [[key, posts]], most posts first. Places that have no key are left out. */
function grouped(places, keyOf) {
  const groups = new Map();
  for (const place of places.filter(keyOf)) addTo(groups, keyOf(place), place.posts);
  return ranked(groups);
}

function showRanking(id, rows, whenEmpty) {
  const make = ({ name, context, posts, choice }) => {
    const label = element("span", {}, name, " ", element("small", {}, context));
    const dataset = { key: JSON.stringify(choice) };
    const properties = { onclick: () => choose(choice), title: label.textContent, dataset };
    const row = element("button.rank.share", properties, label, element("b", {}, formatCount(posts)));
    row.style.setProperty("--share", `${(100 * posts) / rows[0].posts}%`);
    return row;
  };
  showPaged(byId(id), rows, make, { first: byFinger.matches ? 4 : 6, step: 20 });
  if (!rows.length && whenEmpty) byId(id).append(note(whenEmpty));
}

function savePlaces(counts) {
  const fields = ["kind", "admin1", "country", "nuts", "lat", "lon", "posts"];
  const columns = [["name", placeName], ...fields.map((field) => [field, (place) => place[field]])];
  saveCsv("places", columns, placesInSight(counts));
}
