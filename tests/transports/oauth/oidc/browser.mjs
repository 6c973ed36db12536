#!/usr/bin/env node
// A browser for $BROWSER that follows redirects, with cookies.
const cookies = new Map();
for (let url = process.argv[2]; url; ) {
  const response = await fetch(url, { redirect: 'manual', headers: { cookie: [...cookies.values()].join('; ') } });
  for (const line of response.headers.getSetCookie()) cookies.set(line.split('=')[0], line.split(';')[0]);
  const location = response.headers.get('location');
  url = location && new URL(location, url);
}
