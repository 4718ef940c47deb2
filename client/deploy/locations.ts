/** D1's locations, each with a cloud region inside it: a Worker is placed by naming one to be near. */
export const LOCATIONS: Record<string, string> = {
  weur: "aws:eu-west-2",
  eeur: "gcp:europe-central2",
  apac: "aws:ap-southeast-1",
  oc: "aws:ap-southeast-2",
  wnam: "aws:us-west-1",
  enam: "aws:us-east-1",
};
