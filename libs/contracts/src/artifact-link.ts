export const ARTIFACT_LINK_LIFETIME_MS = 30 * 24 * 3600 * 1000;

/** What an artifact's URL says. All of it is signed. */
export interface ArtifactLink {
  runId: string;
  digest: string;
  name: string;
  /** Unix seconds. */
  expires: number;
}

export interface Signer {
  sign(purpose: string, text: string): string;
}

export function signatureOfArtifact(signer: Signer, { runId, digest, name, expires }: ArtifactLink): string {
  return signer.sign('links', JSON.stringify([runId, digest, name, expires]));
}

export function urlOfArtifact(baseUrl: string, signer: Signer, link: ArtifactLink): string {
  // Brackets would end a Markdown link.
  const name = encodeURIComponent(link.name).replaceAll('(', '%28').replaceAll(')', '%29');
  const path = `/api/v1/artifacts/${link.runId}/${link.digest}/${name}`;
  return `${baseUrl.replace(/\/$/, '')}${path}?token=${link.expires}.${signatureOfArtifact(signer, link)}`;
}

/** The stored file behind a link that this run was given. */
export function digestOfArtifact(runId: string, url: string): string | undefined {
  return url.split(`/api/v1/artifacts/${runId}/`)[1]?.split('/')[0];
}
