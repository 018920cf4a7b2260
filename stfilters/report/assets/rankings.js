// The lists of the busiest places, countries and NUTS regions. A click on a row filters by it.
"use strict";

function showRankings(counts) {
  const places = ranked(chosenPart("place", counts));
  const named = places.filter(([place]) => data.places[place].kind !== "pool");
  showRanking("top-places", "No post here has a place.", named.map(placeRow));
  const countries = grouped(places, (place) => place.country);
  showRanking("top-countries", "No post here has a country.", countries.map(countryRow));
  showRegions(places);
}

function placeRow([place, posts]) {
  const fields = data.places[place];
  const choose = () => filterPlaces(placeLabel(fields), [place]);
  return { name: placeName(fields), context: placeContext(fields), posts, choose };
}

function countryRow({ key, posts }) {
  return { name: countryName(key), posts, choose: () => filterCountry(key) };
}

/** A code has two letters and a character for each level. Its region goes by its busiest places. */
function showRegions(places) {
  const length = 2 + Number(byId("nuts-level").value);
  const regions = grouped(places, ({ nuts }) => nuts && (nuts.length < length ? "coarser" : nuts.slice(0, length)));
  const rows = regions
    .filter(({ key }) => key !== "coarser")
    .map(({ key, posts, members }) => ({
      name: key,
      context: [...new Set(members.map(placeName))].slice(0, 3).join(", "),
      posts,
      choose: () =>
        filterPlaces(
          `NUTS ${key}`,
          placesWhere(({ nuts }) => nuts?.startsWith(key)),
        ),
    }));
  const coarser = regions.find(({ key }) => key === "coarser");
  showRanking("top-regions", coarser ? "" : "No post here has the code of a European statistical region.", rows);
  if (coarser) {
    byId("top-regions").append(
      element("p.note", {}, `Known only to a coarser level: ${plural(coarser.posts, "post")}`),
    );
  }
}

/** From [[place, posts]] to [{key, posts, members}], most posts first. Places that have no key are left out. */
function grouped(places, keyOf) {
  const groups = new Map();
  for (const [place, posts] of places) {
    const key = keyOf(data.places[place]);
    if (!key) continue;
    if (!groups.has(key)) groups.set(key, { key, posts: 0, members: [] });
    groups.get(key).posts += posts;
    groups.get(key).members.push(data.places[place]);
  }
  return [...groups.values()].sort((a, b) => b.posts - a.posts);
}

function showRanking(id, whenEmpty, rows) {
  showPaged(byId(id), rows, 7, ({ name, context, posts, choose }) => {
    const onclick = () => {
      choose();
      fitMap();
    };
    const label = element("span", {}, name, " ", element("small", {}, context));
    const row = element(
      "button.rank",
      { onclick, title: label.textContent },
      label,
      element("b", {}, formatCount(posts)),
    );
    row.style.setProperty("--share", `${(100 * posts) / rows[0].posts}%`);
    return row;
  });
  if (!rows.length && whenEmpty) byId(id).append(element("p.note", {}, whenEmpty));
}
