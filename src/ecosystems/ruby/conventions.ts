import { type ConventionRules, type Conventions, capture } from '../convention-rules.ts';
import type { Project } from '../project.ts';

const LOAD_EVERY_TEST = `ruby -Ilib -Itest -e 'Dir["test/**/{test_*,*_test}.rb"].each { |file| require "./#{file}" }' --`;

export const conventions: ConventionRules = {
  manifest: /^Gemfile$/,
  read,
  pins: {
    ruby: [
      ['.ruby-version', capture(/^(?:ruby-)?(\S+)/)],
      ['Gemfile', capture(/^ruby +["'](\d[\d.]*)["']/m)],
    ],
  },
};

/** A Gemfile with no tests is usually there for a web site or a release tool, and is not worth installing. */
async function read(project: Project): Promise<Conventions | undefined> {
  const tests = project.has('Gemfile') ? await testsOf(project) : [];
  if (tests.length === 0) return undefined;
  return {
    from: 'Gemfile',
    tools: ['ruby'],
    setup: ['bundle install'],
    tests: tests.map((test) => `bundle exec ${test}`),
  };
}

async function testsOf({ has, read: text, files }: Project): Promise<string[]> {
  const some = (pattern: RegExp): boolean => files.some((path) => pattern.test(path));
  const rakefile = await text('Rakefile');
  const hasTestTask = /TestTask|\btask[ (]+["':]?test\b/.test(rakefile);
  const hasSpecs = some(/^spec\/.*_spec\.rb$/);
  // Minitest has specs too.
  const gems = await Promise.all(files.filter((path) => /^(?:Gemfile|[^/]+\.gemspec)$/.test(path)).map(text));
  const rspec = hasSpecs && (has('.rspec') || !hasTestTask || gems.join().includes('rspec')) ? ['rspec'] : [];
  if (!some(/^test\/(?:.*\/)?(?:(?:test|spec)_(?!helper)[^/]*|[^/]*_(?:test|spec))\.rb$/))
    return hasSpecs && rspec.length === 0 ? ['rake test'] : rspec;
  if (has('config/application.rb')) return [...rspec, 'rails test'];
  return [...rspec, hasTestTask ? 'rake test' : LOAD_EVERY_TEST];
}
