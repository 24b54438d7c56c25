import type { Ecosystem } from '../ecosystem.ts';
import { ci } from './ci.ts';
import { conventions } from './conventions.ts';
import { restoreCMakeLists } from './manifest.ts';
import { output } from './output.ts';

export const cmake: Ecosystem = {
  name: 'cmake',
  ci,
  conventions,
  files: {
    extensions: ['.c', '.h', '.cc', '.cpp', '.cxx', '.hpp'],
    // CMakeLists.txt also lists the sources, which the worker must be able to add to.
    configuration: ['{CTestConfig.cmake,CTestCustom.cmake*,CMakePresets.json,.clang-format,.clang-tidy}'],
    tests: ['*{_unittest,Test,Tests}.{c,cc,cpp,cxx}'],
    manifests: { 'CMakeLists.txt': restoreCMakeLists },
    generated: ['CMakeFiles'],
  },
  commands: {
    tools: ['cmake', 'ctest'],
    // A target, such as `test`, may run anything.
    launch: ({ name, args }) =>
      name === 'cmake' && args.some((arg) => /^(?:--target|--workflow|-[tPE])$/.test(arg))
        ? { program: 'cmake target' }
        : undefined,
    analysers: /^(?:cmake|clang-format|clang-tidy|cppcheck)$/,
    testRunners: /^ctest$/,
  },
  output,
};
