import type { V1SubjectAccessReview, V1TokenReview, V1UserInfo } from '@kubernetes/client-node';
import type { Connection } from '@/server/kube/connection';
import { describeFailure } from '@/server/kube/errors';

export type User = V1UserInfo & { username: string };

/** The two questions that the API server answers. Each throws if it gives no answer. */
export interface Reviews {
  /** Undefined if the token is not good. */
  identify(token: string): Promise<User | undefined>;
  mayView(user: User): Promise<boolean>;
}

export function reviewsBy(connection: Connection): Reviews {
  async function create<Review>(group: string, kind: string, spec: object): Promise<Review> {
    const body = JSON.stringify({ apiVersion: `${group}/v1`, kind, spec });
    return connection
      .json<Review>(`/apis/${group}/v1/${kind.toLowerCase()}s`, { method: 'POST', body })
      .catch((error) => {
        throw new Error(describeFailure(error, connection));
      });
  }
  return {
    async identify(token) {
      const { status } = await create<V1TokenReview>('authentication.k8s.io', 'TokenReview', { token });
      const { username, groups = [] } = status?.user ?? {};
      // The review runs the API server's whole chain of authenticators, whose last takes anyone as anonymous.
      if (!status?.authenticated || !username || groups.includes('system:unauthenticated')) return undefined;
      return { ...status.user, username };
    },
    async mayView({ username, uid, groups, extra }) {
      const { status } = await create<V1SubjectAccessReview>('authorization.k8s.io', 'SubjectAccessReview', {
        user: username,
        uid,
        groups,
        extra,
        resourceAttributes: { verb: 'get', group: 'hookline.dev', resource: 'dashboards' },
      });
      return status?.allowed === true;
    },
  };
}
