// Yours to change. What is under ../dunemux is replaced by each `dunemux worker init`.
export { default, Outbound, Registry, Sandbox } from "../dunemux/worker/index";
