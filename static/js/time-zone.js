// Tells the server which time zone to show dates in. The login page does so before there is any date to show.

const YEAR_S = 365 * 24 * 3600;
const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
document.cookie = `time_zone=${timeZone}; path=/; max-age=${YEAR_S}; samesite=lax`;
