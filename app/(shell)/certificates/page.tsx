export { CertificatesPage as default } from '@/components/certificates/certificates-page';
