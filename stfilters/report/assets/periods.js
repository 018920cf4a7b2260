// The periods by which the timeline can count.
"use strict";

/** A period has the `start` of the one that holds a time, and the start of the `next`. One of them starts at `origin`. */
function fixedPeriod(name, seconds, origin = 0) {
  const start = (time) => Math.floor((time - origin) / seconds) * seconds + origin;
  const format = (time) => (time % 86400 ? formatClock(time) : formatDayOfYear(time));
  return { name, seconds, format, start, next: (time) => start(time) + seconds };
}

function calendarPeriod(name, months) {
  const shifted = (time, periods) => {
    const date = new Date(time * 1000);
    const month = date.getUTCFullYear() * 12 + date.getUTCMonth();
    date.setUTCFullYear(0, (Math.floor(month / months) + periods) * months, 1);
    return date.setUTCHours(0, 0, 0, 0) / 1000;
  };
  return {
    name,
    seconds: months * 30.4 * 86400,
    format: months < 12 ? formatMonth : formatYear,
    start: (time) => shifted(time, 0),
    next: (time) => shifted(time, 1),
  };
}

// Each is made of whole ones of all those before it that summary.py counts by, so counts add up exactly. None is more
// than five times the last, so a click on a bar leads to finer ones even where only a few fit.
const PERIODS = [
  fixedPeriod("minute", 60),
  ...[2, 5, 10, 30].map((minutes) => fixedPeriod(`${minutes} minutes`, minutes * 60)),
  fixedPeriod("hour", 3600),
  ...[3, 6, 12].map((hours) => fixedPeriod(`${hours} hours`, hours * 3600)),
  fixedPeriod("day", 86400),
  fixedPeriod("2 days", 2 * 86400),
  fixedPeriod("week", 7 * 86400, secondsOf("1970-01-05")),
  calendarPeriod("month", 1),
  calendarPeriod("3 months", 3),
  calendarPeriod("year", 12),
  ...[2, 5, 10, 50, 250, 1000].map((years) => calendarPeriod(`${years} years`, years * 12)),
];
const countedPeriods = PERIODS.slice(PERIODS.findIndex(({ name }) => name === data.period));

/** The starts of the periods that cover a range. */
function startsOf(period, from, to) {
  const starts = [];
  for (let start = period.start(from); start < to; start = period.next(start)) starts.push(start);
  return starts;
}

/** The finest period of which at most `most` cover a range. */
function periodFor(from, to, most) {
  const fits = (period) => (to - from) / period.seconds <= most + 1 && startsOf(period, from, to).length <= most;
  return countedPeriods.find(fits) ?? PERIODS.at(-1);
}
