id: skyway
name: Skyway
currency: inr
country: IN
seller:
  legal_name: Skyway Airlines Private Limited
  address: { line_one: Hangar 4, line_two: Airport Road, city: Mumbai, state: Maharashtra, postal_code: "400099" }
  email: store@skyway.example
brand:
  color: "#3b3bb3"
feeds:
  public_search: true
  site_url: https://skyway.example/book
  product_url: https://skyway.example/store/{group_id}
  image_url: https://skyway.example/images/{id}.jpg
links:
  terms_of_use: https://skyway.example/terms
  privacy_policy: https://skyway.example/privacy
  return_policy: https://skyway.example/returns
payments:
  razorpay: { key_id: rzp_test_skyway, key_secret: skyway, webhook_secret: skyway }
  payu: { mode: test, merchant_id: 1001, client_id: skyway, client_secret: skyway, key: skyway, salt: skyway }
  juspay:
    {
      mode: test,
      api_key: skyway,
      merchant_id: skyway,
      client_id: skyway,
      webhook_username: skyway,
      webhook_password: skyway,
    }
  stripe: { secret_key: sk_test_skyway, webhook_secret: whsec_skyway }
tax:
  gstin: 27AAPFU0939F1ZV
  prices_include_tax: true
  on_shipping: true
  rates:
    - { country: IN, percent: "18", name: GST }
    - { country: IN, class: reduced, percent: "5", name: GST }
shipping:
  - { id: standard, title: Standard, carrier: India Post, amount: 9900, countries: [IN], days: [4, 7] }
  - { id: air, title: By air, carrier: Skyway Cargo, amount: 24900, countries: [IN], days: [1, 2] }
discounts:
  - { code: FLY10, name: 10% off, percent: "10" }
