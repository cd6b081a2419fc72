export const STYLE = `
:root { color-scheme: light dark; --back: #fff; --panel: #f6f7f9; --text: #1d2329; --muted: #59636e; --edge: #d5dae0;
  --link: #0b5fcc; --good: #17692f; --bad: #b91c2b; --warn: #7d5200; --second: #8a46c9;
  --good-back: #e2f6e7; --bad-back: #fde9ea; --warn-back: #fdf3d2; }
@media (prefers-color-scheme: dark) {
  :root { --back: #101419; --panel: #181e26; --text: #e3e8ee; --muted: #9aa5b1; --edge: #323b46;
    --link: #6cb0ff; --good: #62d283; --bad: #ff8f8f; --warn: #e6b84f; --second: #c99bf5;
    --good-back: #14291d; --bad-back: #381b1f; --warn-back: #322912; }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--back); color: var(--text); font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 62rem; margin: 0 auto; padding: 1.5rem 1rem 3rem; overflow-wrap: anywhere; }
h1 { margin: .3rem 0; font-size: 1.55rem; line-height: 1.3; }
h2 { margin: 2rem 0 .75rem; padding-bottom: .3rem; border-bottom: 1px solid var(--edge); font-size: 1.15rem; }
p { margin: .5rem 0; }
a { color: var(--link); }
code, pre, .code { font: 13px/1.55 ui-monospace, "SF Mono", Menlo, Consolas, monospace; tab-size: 4; }
pre { margin: .5rem 0; padding: .6rem .8rem; max-height: 28rem; overflow: auto; white-space: pre-wrap;
  background: var(--panel); border-radius: 6px; }
summary { padding: .3rem 0; cursor: pointer; }
footer { margin-top: 2.5rem; font-size: 13px; }
.muted { color: var(--muted); }
.badge { padding: .1rem .55rem; border-radius: 1rem; font: 600 13px/1.5 system-ui, sans-serif; white-space: nowrap;
  vertical-align: middle; background: var(--panel); color: var(--muted); }
.badge.good { background: var(--good-back); color: var(--good); }
.badge.bad { background: var(--bad-back); color: var(--bad); }
.badge.warn { background: var(--warn-back); color: var(--warn); }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(8.75rem, 1fr)); gap: .75rem; margin: 1.2rem 0; }
.tiles div { padding: .7rem .9rem; background: var(--panel); border-radius: 8px; }
.tiles dt, .tiles small { display: block; color: var(--muted); font-size: 13px; }
.tiles dd { margin: 0; font-size: 1.35rem; font-weight: 600; }
.tiles small { font-weight: 400; }
.scroll { overflow-x: auto; }
table { width: 100%; margin: .4rem 0; border-collapse: collapse; overflow-wrap: break-word; }
th, td { padding: .35rem .9rem .35rem 0; border-bottom: 1px solid var(--edge); text-align: left; vertical-align: top; }
th { color: var(--muted); font-size: 13px; }
article { margin: .9rem 0; }
.file { margin: .9rem 0; border: 1px solid var(--edge); border-radius: 8px; overflow: hidden; }
.file > header { display: flex; flex-wrap: wrap; gap: 0 1rem; justify-content: space-between; padding: .45rem .8rem;
  background: var(--panel); border-bottom: 1px solid var(--edge); }
.code { margin: 0; table-layout: fixed; }
.code td { padding: 0 .5rem; border: 0; white-space: pre-wrap; overflow-wrap: anywhere; }
.code .number, .code .sign { color: var(--muted); user-select: none; white-space: nowrap; }
.code .number { text-align: right; }
.code col.number { width: 3.6rem; }
.code col.sign { width: 1.6rem; }
.covered .number, .covered .sign, .added { background: var(--good-back); }
.uncovered, .removed { background: var(--bad-back); }
.partial { background: var(--warn-back); }
.gap { color: var(--muted); background: var(--panel); }
.code .remark td:last-child { padding: .3rem .7rem; border-left: 3px solid var(--warn); background: var(--panel);
  font: 14px/1.5 system-ui, sans-serif; }
tr:target { outline: 2px solid var(--link); outline-offset: -2px; scroll-margin: 30vh; }
progress { display: block; width: 9rem; max-width: 100%; margin: .25rem 0; accent-color: var(--link); }
figure { margin: .9rem 0; }
img { max-width: 100%; border: 1px solid var(--edge); border-radius: 8px; }
img.plain { border: 0; border-radius: 0; }
li { margin: .4rem 0; }
#folders td:first-child, #flaky td:first-child, #slowest td:first-child { width: 100%; overflow-wrap: anywhere; }
#folders th, #flaky th, #slowest td + td { white-space: nowrap; }
.share { display: flex; gap: .6rem; align-items: center; white-space: nowrap; }
.share svg { flex: none; width: 9rem; height: .5rem; border-radius: .25rem; fill: var(--good); }
.share .missed { fill: var(--edge); }
@media (max-width: 36rem) {
  .share { flex-direction: column-reverse; gap: .1rem; align-items: start; }
  .share svg { width: 4rem; }
  #folders :is(th, td):nth-child(3) { display: none; }
}
.chart { display: block; width: 100%; font-size: 12px; }
.chart.narrow { display: none; max-width: 30rem; }
@media (max-width: 48rem) { .chart.wide { display: none; } .chart.narrow { display: block; } }
.chart text { fill: var(--muted); }
.chart line { stroke: var(--edge); }
.chart polyline { fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round; }
.chart circle, .chart g text { fill: currentColor; }
.chart .lines { color: var(--link); }
.chart .branches { color: var(--second); }
.chart .branches polyline { stroke-dasharray: 6 4; }
form { max-width: 32rem; }
label { display: block; margin: 1rem 0; font-weight: 600; }
label small { display: block; color: var(--muted); font-weight: 400; }
input, button { padding: .5rem .7rem; border: 1px solid var(--muted); border-radius: 6px; font: inherit; }
input { width: 100%; margin-top: .25rem; background: var(--back); color: inherit; font-weight: 400; }
button { border: 0; background: var(--link); color: var(--back); font-weight: 600; cursor: pointer; }
`;
