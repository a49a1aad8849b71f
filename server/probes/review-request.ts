import { type GroupVersionKind, PROBE_NAME, reviewObject } from './review-object';

interface AdmissionSubject {
  type: 'validating' | 'mutating';
  reviewVersions: string[];
  operation: string;
  resource: { group: string; version: string; resource: string };
  subResource?: string;
  kind: GroupVersionKind;
  namespace?: string;
}

export type ReviewSubject =
  AdmissionSubject | { type: 'conversion'; reviewVersions: string[]; desiredApiVersion: string };

export interface Review {
  apiVersion: string;
  kind: string;
  request: { uid: string };
}

const OPTIONS_KINDS: Record<string, string> = {
  CREATE: 'CreateOptions',
  UPDATE: 'UpdateOptions',
  DELETE: 'DeleteOptions',
};

function admissionRequest(subject: AdmissionSubject): object {
  const { kind, resource, subResource, namespace } = subject;
  const operation = subject.operation === '*' ? 'CREATE' : subject.operation;
  const object = reviewObject(kind, namespace);
  const optionsKind = OPTIONS_KINDS[operation];
  return {
    kind,
    resource,
    subResource,
    requestKind: kind,
    requestResource: resource,
    requestSubResource: subResource,
    name: PROBE_NAME,
    namespace,
    operation,
    userInfo: { username: 'hookline:probe' },
    object: operation === 'DELETE' ? null : object,
    oldObject: operation === 'UPDATE' || operation === 'DELETE' ? object : null,
    dryRun: true,
    options: optionsKind ? { apiVersion: 'meta.k8s.io/v1', kind: optionsKind, dryRun: ['All'] } : null,
  };
}

/** As apiserver's webhook/request/admissionreview.go builds it. Undefined if no listed version is known. */
export function buildReview(subject: ReviewSubject, uid: string): Review | undefined {
  const version = subject.reviewVersions.find((listed) => listed === 'v1' || listed === 'v1beta1');
  if (!version) return undefined;
  if (subject.type === 'conversion') {
    // With no objects the handler answers without needing one that fits the resource's schema.
    const request = { uid, desiredAPIVersion: subject.desiredApiVersion, objects: [] };
    return { apiVersion: `apiextensions.k8s.io/${version}`, kind: 'ConversionReview', request };
  }
  const request = { uid, ...admissionRequest(subject) };
  return { apiVersion: `admission.k8s.io/${version}`, kind: 'AdmissionReview', request };
}
