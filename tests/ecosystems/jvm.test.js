import { environment } from '../../src/ecosystems/jvm/environment.ts';
import { restorePom } from '../../src/ecosystems/jvm/manifest.ts';

const pom = (body) => `<?xml version="1.0" encoding="UTF-8"?><project xmlns="urn:pom">${body}</project>\n`;
const BUILD = '<build><finalName><![CDATA[a<b]]></finalName><directory>a &amp; b</directory></build>';
const DEPENDENCY = '<dependencies><dependency><version>1.10</version></dependency></dependencies>';

test("a pom keeps the worker's dependencies, and gets the baseline's build and switches", () => {
  const kept = `<properties><argLine>-ea</argLine></properties>${BUILD}`;
  const after = pom(`${DEPENDENCY}<properties><skipTests >true</skipTests></properties><build/>`);
  expect(restorePom(pom(kept), after)).toBe(pom(DEPENDENCY + kept));
});

test('a pom whose build is unchanged keeps its bytes', () => {
  const after = pom(`\n  <!-- <skipTests>true</skipTests> -->${DEPENDENCY}\n${BUILD}`);
  expect(restorePom(pom(BUILD), after)).toBe(after);
});

test('a pom that cannot be read is put back whole', () => {
  expect(restorePom(pom(BUILD), '<project><!-- ')).toBe(pom(BUILD));
});

test("Maven's settings keep mirrors and proxies, without logins", () => {
  const mirrors = '<mirrors><mirror><url>https://example.test/?a&amp;b</url></mirror></mirrors>';
  const proxies = (login) => `<proxies><proxy><port>080</port>${login}</proxy></proxies>`;
  const settings = `<settings><servers><server><password>made-up</password></server></servers>
    ${mirrors}<!-- made-up -->${proxies('<username>me</username><password >made-up</password>')}</settings>`;
  expect(environment.mirrors[0].filter(settings, [])).toBe(`<settings>${mirrors}${proxies('')}</settings>`);
});
