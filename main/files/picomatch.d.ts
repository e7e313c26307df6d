// The matcher that tinyglobby uses. It ships no types.
declare module 'picomatch' {
  const picomatch: {
    isMatch(
      path: string,
      patterns: readonly string[],
      options: { nocase?: boolean; dot?: boolean; nonegate?: boolean },
    ): boolean;
  };
  export default picomatch;
}
