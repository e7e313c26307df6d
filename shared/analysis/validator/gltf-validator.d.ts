// The package ships no types. These cover what the gltf-spec rule uses.
declare module 'gltf-validator' {
  export function validateString(
    json: string,
    options: {
      maxIssues: number;
      ignoredIssues?: string[];
      onlyIssues?: string[];
      writeTimestamp: boolean;
      externalResourceFunction(uri: string): Promise<Uint8Array>;
    },
  ): Promise<{
    issues: { truncated: boolean; messages: { code: string; message: string; severity: number; pointer?: string }[] };
  }>;
}
