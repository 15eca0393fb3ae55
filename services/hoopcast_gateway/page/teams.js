// Each team's colour and its change strip, from the palette in styles/theme.css.

import { league } from "./league.js";

// prettier-ignore
const COLOURS = {
  nba: {
    ATL: "red gold", BKN: "ink silver", BOS: "green gold", CHA: "teal purple", CHI: "red ink",
    CLE: "wine gold", DAL: "blue silver", DEN: "navy gold", DET: "blue red", GSW: "blue gold",
    HOU: "red silver", IND: "gold navy", LAC: "navy red", LAL: "purple gold", MEM: "sky gold",
    MIA: "wine ink", MIL: "green gold", MIN: "navy green", NOP: "gold navy", NYK: "orange blue",
    OKC: "sky orange", ORL: "blue silver", PHI: "blue red", PHX: "orange purple", POR: "red ink",
    SAC: "purple silver", SAS: "silver ink", TOR: "red purple", UTA: "purple gold", WAS: "navy red",
  },
  wnba: {
    ATL: "red sky", CHI: "sky gold", CON: "orange navy", DAL: "navy green", GSV: "purple ink",
    IND: "navy red", LAS: "purple gold", LVA: "ink silver", MIN: "blue green", NYL: "teal ink",
    PHX: "purple orange", POR: "red ink", SEA: "green gold", TOR: "wine sky", WAS: "red navy",
  },
};

// Hard to tell apart, with full colour vision or without.
const ALIKE = [
  "red wine orange green",
  "blue navy sky purple teal",
  "gold orange green",
  "silver ink",
  "silver sky teal",
];

const alike = (one, other) => ALIKE.some((group) => group.includes(one) && group.includes(other));

function coloursOf(team) {
  const known = COLOURS[league.name] ?? {};
  return (Object.hasOwn(known, team) ? known[team] : "blue orange").split(" ");
}

/** Set `--home` and `--away`. As on court, the visitors change. */
export function setTeamColours(element, game) {
  const [home] = coloursOf(game.home_team);
  const away = [...coloursOf(game.away_team), "ink", "red"].find((colour) => !alike(colour, home));
  element.style.setProperty("--home", `var(--${home})`);
  element.style.setProperty("--away", `var(--${away})`);
}
